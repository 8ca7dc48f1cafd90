package shop;

import java.util.LinkedHashMap;
import java.util.Map;

class Promotions {
    private final Map<String, Integer> byCategory = new LinkedHashMap<>();

    /** Reads a setting such as "toys=5, garden=20". */
    static Promotions parse(String setting) {
        Promotions promotions = new Promotions();
        for (String rule : setting.split(",")) {
            String[] parts = rule.split("=");
            promotions.byCategory.put(parts[0], Integer.parseInt(parts[1]));
        }
        return promotions;
    }

    int percentOff(String category) {
        return byCategory.getOrDefault(category, 0);
    }
}
