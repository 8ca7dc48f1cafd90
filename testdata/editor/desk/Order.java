package desk;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;

class Order {
    final int id;
    final List<String> items = new ArrayList<>(Arrays.asList("pen", "ink"));
    final String note = "\033[2Jwiped\007";
    int touched;

    Order(int id) {
        this.id = id;
    }

    int total(int price) {
        return price * items.size(); // TOTAL
    }

    int touch() {
        return ++touched;
    }

    void hang() throws InterruptedException {
        System.out.println("hanging");
        new CountDownLatch(1).await();
    }

    @Override
    public String toString() {
        return "order " + id;
    }
}
