import java.io.DataInputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/**
 * Puts a terminal's commands into all that a debugger shows: output, values, and the names of a thread, a class, its
 * source file and a field. It prints its arguments, and keeps the variable CANARY in a value that it never prints.
 */
public class Unruly {
    static final String COMMANDS = "\u001b[2J\u001b]0;title\u0007\u009b2J\u202e\r";

    public static void main(String[] args) throws Exception {
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        for (String arg : args) {
            out.println("argument <" + arg + ">");
        }
        out.println("output" + COMMANDS + "end");
        Thread.currentThread().setName("thread" + COMMANDS);
        ((Runnable) renamed().getConstructor().newInstance()).run();
        throw new IllegalStateException("uncaught" + COMMANDS);
    }

    public static int visit(Object guest) {
        String text = "value" + COMMANDS;
        String kept = System.getenv("CANARY") + "-captured";
        Exception failure = new Exception("message" + COMMANDS); // first
        return text.length() + kept.length() + failure.hashCode() + guest.hashCode(); // visit
    }

    static int fail(String why) {
        throw new IllegalArgumentException(why);
    }

    /** The compiler drops control characters from names, but the JVM takes them. */
    static Class<?> renamed() throws Exception {
        byte[] code;
        try (InputStream in = Unruly.class.getResourceAsStream("Guest____.class")) {
            code = new byte[in.available()];
            new DataInputStream(in).readFully(code);
        }
        byte[] changed = new String(code, StandardCharsets.ISO_8859_1).replace("____", "\u001bc\u00c2\u009b").getBytes(StandardCharsets.ISO_8859_1);
        return new ClassLoader(Unruly.class.getClassLoader()) {
            Class<?> define() {
                return defineClass(null, changed, 0, changed.length);
            }
        }.define();
    }
}
