package far;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** After a line of input, reaches a frame with 20 locals, under 50 frames of many classes, beside 200 threads. */
public class Far {
    interface Audited {}

    static class Entity implements Audited {
        long id = 7;
    }

    static class Party extends Entity {}

    static class Customer extends Party {}

    static void show(int depth) {
        long big = 1L << 40;
        double ratio = 0.5;
        boolean flag = true;
        String name = "ann";
        Integer boxed = 1000;
        int[] numbers = {1, 2, 3};
        List<String> list = new ArrayList<>(Arrays.asList("a", "b"));
        List<String> view = Collections.unmodifiableList(list);
        Set<String> set = new HashSet<>(list);
        Map<String, Integer> map = new LinkedHashMap<>();
        Map<String, Integer> shared = new ConcurrentHashMap<>();
        BigDecimal price = new BigDecimal("1.10");
        LocalDate day = LocalDate.of(2020, 2, 29);
        Instant moment = Instant.ofEpochSecond(0);
        UUID id = new UUID(1, 2);
        Optional<String> maybe = Optional.of(name);
        TimeUnit unit = TimeUnit.DAYS;
        AtomicInteger counter = new AtomicInteger(3);
        Customer customer = new Customer();
        System.out.println("shown"); // SHOWN
    }

    static void descend(int depth) {
        if (depth == 8) {
            show(depth);
        } else {
            Optional.of(depth).ifPresent(d -> Collections.singletonList(d + 1).forEach(Far::descend));
        }
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch never = new CountDownLatch(1);
        for (int i = 0; i < 200; i++) {
            Thread idle = new Thread(() -> {
                try {
                    never.await();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            }, "idle-" + i);
            idle.setDaemon(true);
            idle.start();
        }
        System.out.println("ready");
        System.in.read();
        descend(0);
    }
}
