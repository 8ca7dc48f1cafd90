package load;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** Makes much of one thing. It takes "COMMAND COUNT" lines from the port that its argument names, and answers each with a number. */
public class Load {
    static final List<Object> kept = new ArrayList<>();
    static final CountDownLatch never = new CountDownLatch(1);
    static volatile long sink;
    static int passes;

    static class Item {
        final int id;
        final String name;

        Item(int id, String name) {
            this.id = id;
            this.name = name;
        }
    }

    static class Loader extends ClassLoader {
        Runnable define(String classFile) throws Exception {
            byte[] bytes = classFile.getBytes(StandardCharsets.ISO_8859_1);
            return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    public static void main(String[] args) throws Exception {
        try (Socket control = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
            BufferedReader commands = new BufferedReader(new InputStreamReader(control.getInputStream(), StandardCharsets.UTF_8));
            PrintStream answers = new PrintStream(control.getOutputStream(), true);
            for (String line; (line = commands.readLine()) != null; ) {
                String[] words = line.split(" ");
                answers.print(run(words[0], Integer.parseInt(words[1])) + "\n");
            }
        }
    }

    static long run(String command, int count) throws Exception {
        switch (command) {
            case "small":
                for (int i = 0; i < count; i++, passes++) {
                    pass(passes, new Item(passes, "item-" + passes));
                }
                break;
            case "large":
                for (int i = 0; i < count; i++, passes++) {
                    pass(passes, items(passes));
                }
                break;
            case "wide":
                for (int i = 0; i < count; i++, passes++) {
                    Object[] rows = new Object[25];
                    Arrays.fill(rows, new boolean[20]);
                    rows[0] = new Item(passes, "");
                    pass(passes, rows);
                }
                break;
            case "virtual":
                startVirtualThreads(count, false);
                break;
            case "alive":
                startVirtualThreads(count, true);
                break;
            case "classes":
            case "copies":
                define(count, command.equals("copies"));
                break;
            case "map":
                Map<String, Item> map = new HashMap<>();
                for (int i = 0; i < count; i++) {
                    map.put("key-" + i, new Item(i, "item-" + i));
                }
                kept.add(map);
                break;
            case "text":
                kept.add(repeat('x', count));
                break;
            case "texts":
                String[] texts = new String[count];
                Arrays.fill(texts, repeat('x', 2_000_000));
                kept.add(texts);
                break;
            case "show":
                for (int i = 0; i < count; i++, passes++) {
                    pass(passes, kept.get(kept.size() - 1));
                }
                break;
            case "lines":
            case "line":
                String piece = repeat('x', 999) + (command.equals("lines") ? "\n" : "x");
                for (int i = 0; i < count; i++) {
                    System.out.print(piece);
                }
                break;
            case "mark":
                System.out.println("mark " + count);
                break;
            case "memory":
                return memory();
            default:
                throw new IllegalArgumentException(command);
        }
        return passes;
    }

    static void pass(int number, Object value) {
        sink = number; // PASS
        sink++; // PASSED
    }

    static String repeat(char c, int count) {
        char[] chars = new char[count];
        Arrays.fill(chars, c);
        return new String(chars);
    }

    static final String LONG_NAME = repeat('x', 600);

    static List<Item> items(int id) {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
            items.add(new Item(id, LONG_NAME));
        }
        return items;
    }

    /** Returns when each has passed once. Those that stay are all alive at once from then on. */
    static void startVirtualThreads(int count, boolean stay) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CountDownLatch passed = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            int number = passes++;
            threads.submit(() -> {
                pass(number, new Item(number, "item-" + number));
                passed.countDown();
                if (stay) {
                    never.await();
                }
                return null;
            });
        }
        passed.await();
    }

    /** Defines and runs classes: copies of Plugin in a loader each, or else each with a name and a source file of its own. */
    static void define(int count, boolean copies) throws Exception {
        byte[] bytes;
        try (InputStream in = Load.class.getResourceAsStream("Plugin.class")) {
            new DataInputStream(in).readFully(bytes = new byte[in.available()]);
        }
        String pattern = new String(bytes, StandardCharsets.ISO_8859_1);
        Loader shared = new Loader();
        for (int i = 0; i < count; i++) {
            Runnable plugin = copies ? new Loader().define(pattern) : shared.define(pattern.replace("Plugin", String.format("G%05d", kept.size())));
            kept.add(plugin);
            plugin.run();
        }
    }

    /** The kilobytes of live objects, and of the native memory in which the debug agent keeps its ids. Needs native memory tracking. */
    static long memory() throws Exception {
        System.gc();
        long kilobytes = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10;
        String report = (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmNativeMemory", new Object[] {new String[] {"summary"}}, new String[] {String[].class.getName()});
        Matcher part = Pattern.compile("(?:Internal|Serviceability) \\(reserved=\\d+KB, committed=(\\d+)KB").matcher(report);
        if (!part.find()) {
            throw new IllegalStateException(report);
        }
        do {
            kilobytes += Long.parseLong(part.group(1));
        } while (part.find());
        return kilobytes;
    }
}
