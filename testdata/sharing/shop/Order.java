package shop;

/** One order, which is priced on its own thread at ten a piece and five for shipping. */
class Order {
    final Thread thread;
    final String password = "hunter2";
    final int pieces;
    int total;

    Order(String name, int pieces) {
        this.pieces = pieces;
        thread = new Thread(() -> total = price(pieces), name);
        thread.setDaemon(true);
    }

    int price(int quantity) {
        int net = quantity * 10; // net
        int gross = net + 5; // gross
        int rounded = Math.max(gross, 0); // rounded
        return rounded; // priced
    }

    /** Does work, so that a debugger has to call it. */
    int getWeight() {
        return pieces * 3;
    }

    /** Is no getter. */
    int doubled() {
        return pieces * 2;
    }
}
