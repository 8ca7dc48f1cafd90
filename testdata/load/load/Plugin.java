package load;

/** The pattern of the classes that Load defines. */
public class Plugin implements Runnable {
    static int runs;

    @Override
    public void run() {
        runs++; // PLUGIN
    }
}
