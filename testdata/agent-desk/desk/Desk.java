package desk;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** A service to attach to. Each line of input, "Class method", runs that static method on a thread of that name. */
public class Desk {
    public static void main(String[] args) throws Exception {
        for (String scenes : new String[] {"Values", "Work", "Crowd", "Copies"}) Class.forName("desk." + scenes);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("open");
        for (String line; (line = in.readLine()) != null; ) { // reading
            String[] words = line.split(" ");
            new Thread(() -> {
                try {
                    Class.forName("desk." + words[0]).getDeclaredMethod(words[1]).invoke(null);
                    System.out.println("done " + words[1]);
                } catch (ReflectiveOperationException e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            }, words[1]).start();
        }
    }
}
