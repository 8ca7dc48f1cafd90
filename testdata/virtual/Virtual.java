import java.util.concurrent.Executors;

/** Needs JDK 21. Runs args[0] short virtual threads. */
public class Virtual {
    record Job(int id, String name) {
        public String getLabel() {
            return name + id;
        }
    }

    static int handle(Job job) {
        int doubled = job.id() * 2; // HANDLE
        return doubled; // HANDLED
    }

    public static void main(String[] args) {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < Integer.parseInt(args[0]); i++) {
                Job job = new Job(i, "job");
                executor.submit(() -> handle(job));
            }
        }
        System.out.println("all done");
    }
}
