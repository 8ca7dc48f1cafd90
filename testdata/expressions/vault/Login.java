package vault;

import java.util.*;

/** Every secret here starts with "hunter2", and is reached through names that are harmless. */
public class Login {
    enum Setting { HOST, PASSWORD }

    static class Config {
        String host = "example.org";
        String apiKey = "hunter2-key";
        String getValue() { return apiKey; }
        String getHost() { return host.trim(); }
        String getUrl() { return "https://" + apiKey + "@" + host; }
        int getPort() { throw new IllegalStateException("cannot use " + apiKey); }
        int getTimeout() { throw new IllegalStateException("not set"); }
        String lookUp(String name) { return name.equals("Host") ? host : "hunter2-computed"; }
        @Override public String toString() { return "Config[" + host + ", " + apiKey.toUpperCase(Locale.ROOT) + "]"; }
    }

    static class Plain {
        String host = "example.org", password;
        @Override public String toString() { return "Plain[" + host + "]"; }
    }

    public static void main(String[] args) {
        login("ann", "hunter2-typed", Arrays.asList("hunter2-listed"));
    }

    static void login(String user, String password, List<String> tokens) {
        Map<String, String> h = new LinkedHashMap<>();
        h.put("Host", "example.org");
        h.put("Authorization", "hunter2-header");
        Map<String, String> wide = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 0; i < 40; i++) wide.put("a" + i, "b");
        wide.put("cookie", "hunter2-late");
        Map<Setting, String> settings = new HashMap<>();
        settings.put(Setting.PASSWORD, "hunter2-setting");
        Setting setting = Setting.PASSWORD;
        String k = "Authorization", late = "Cookie", copy = null;
        Iterator<Map.Entry<String, String>> entries = h.entrySet().iterator();
        Map.Entry<String, String> first = entries.next(), entry = entries.next();
        Map.Entry<String, String> wrapped = Collections.unmodifiableMap(Collections.singletonMap(k, "hunter2-wrapped")).entrySet().iterator().next();
        Config cfg = new Config();
        Plain plain = new Plain();
        List<Config> all = Arrays.asList(cfg);
        System.out.println(user); // login
    }
}
