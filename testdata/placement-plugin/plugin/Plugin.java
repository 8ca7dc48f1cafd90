package plugin;

import java.util.function.IntConsumer;

public class Plugin implements IntConsumer {
    static int last;

    public void accept(int copy) {
        last = copy; // PLUGIN
    }

    // PLUGIN-NO-CODE

    static class Unused {
        int get() { return last; }
    }
}
