import java.util.Arrays;
import java.util.List;

/** One worker's computation, which the test repeats: a pass that is lost or run twice changes the flour. */
class Stone {
    final int id;
    final List<String> sacks = Arrays.asList("rye", "wheat", "spelt");
    int turns;
    int flour;

    Stone(int id) {
        this.id = id;
    }

    void turn() {
        int turn = ++turns; // begun
        int grain = turn * 64 + id; // fed
        int ground = grind(grain); // counted
        flour = ground; // ground
        if (turn % 8 == 0) {
            jam(); // jammed
        }
    }

    int grind(int grain) {
        int coarse = flour * 31; // coarse
        return coarse + grain; // fine
    }

    void jam() {
        try {
            throw new ArithmeticException("jammed");
        } catch (ArithmeticException expected) {
            pause(20);
        }
    }

    /** For debuggers to call. It passes lines that have breakpoints, and changes nothing. */
    int getSample() {
        return grind(1);
    }

    int pause(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            flour = -1;
        }
        return millis;
    }
}
