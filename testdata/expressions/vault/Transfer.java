package vault;

import java.util.AbstractList;

public class Transfer {
    static class Account {
        long cents = 500;
        synchronized long getCents() { return cents; }
        synchronized long getBal() { return cents / 100; }
        long getHalf() { return cents / 2; }
    }

    static class Ledger extends AbstractList<String> {
        @Override public int size() { return 1; }
        @Override public synchronized String get(int i) { return "line " + i; }
    }

    public static void main(String[] args) {
        Account from = new Account(), to = new Account();
        java.util.List<String> ledger = new Ledger();
        System.out.println(from.cents); // no lock
        synchronized (from) {
            System.out.println(to.cents); // one lock
        }
    }
}
