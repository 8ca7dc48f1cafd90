package reports;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Gives a debugger more than it can show or keep. */
class Volume {
    static void wide() {
        List<List<String>> rows = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            List<String> row = new ArrayList<>();
            for (int j = 0; j < 40; j++) {
                row.add(i + "," + j + filler(400));
            }
            rows.add(row);
        }
        System.out.println(rows.size()); // wide
    }

    static void many(int count) {
        String page = filler(500_000);
        long sum = 0;
        for (int i = 1; i <= count; i++) {
            sum += i; // many
        }
        System.out.println(sum + page.length());
    }

    static String filler(int length) {
        char[] chars = new char[length];
        Arrays.fill(chars, 'x');
        return new String(chars);
    }
}
