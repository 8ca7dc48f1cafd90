package jobs;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Does what its arguments say, in turn. */
public class Job {
    public static void main(String[] args) throws Exception {
        String name = args[0]; // FIRST
        System.out.println("job " + name + " " + System.getProperty("own")); // NAMED
        for (int i = 1; i < args.length; i++) {
            perform(args[i]);
        }
    }

    private static void perform(String order) throws Exception {
        switch (order) {
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran"))); // HOOK
                break;
            case "stuck":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    System.out.println("hook is stuck");
                    sleep();
                }));
                break;
            case "sleep":
                System.out.println("asleep"); // ASLEEP
                sleep();
                break;
            case "greet":
                for (int i = 0; i < 20000; i++) {
                    System.out.print("\u4f60\u597d");
                }
                System.out.println(" in " + System.getProperty("file.encoding"));
                break;
            case "read":
                String line = new BufferedReader(new InputStreamReader(System.in)).readLine();
                System.out.println("read " + line); // READ
                break;
            case "load":
                System.out.println("loaded " + Class.forName("jobs.ByName").getSimpleName());
                break;
            default:
                System.exit(Integer.parseInt(order));
        }
    }

    private static void sleep() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
