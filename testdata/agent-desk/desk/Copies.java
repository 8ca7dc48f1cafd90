package desk;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/** Loads a class again and again, as a framework does that reloads, and is the agent that redefines it. */
public class Copies {
    public static class Page implements Runnable {
        public void run() {
            String edition = "printed";
            System.out.println(edition); // page
        }
    }

    static class PageLoader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass("desk.Copies$Page", code, 0, code.length);
        }
    }

    static Instrumentation instrumentation;
    static final List<Runnable> pages = new ArrayList<>();

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static byte[] code() throws Exception {
        return Files.readAllBytes(Paths.get(Copies.class.getResource("Copies$Page.class").toURI()));
    }

    static void load() throws Exception {
        pages.add((Runnable) new PageLoader().define(code()).getConstructor().newInstance());
    }

    static void redefine() throws Exception {
        String changed = new String(code(), StandardCharsets.ISO_8859_1).replace("printed", "revised");
        instrumentation.redefineClasses(new ClassDefinition(pages.get(0).getClass(), changed.getBytes(StandardCharsets.ISO_8859_1)));
    }

    static void show() {
        pages.forEach(Runnable::run);
    }
}
