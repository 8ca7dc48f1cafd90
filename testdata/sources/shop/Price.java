package shop;

public class Price {
    public static int withTax(int net) {
        int tax = net / 4;
        int gross = net + tax;
        gross += 0;
        gross += 0;
        gross += 0;
        gross += 0; // late-in-method
        return gross;
    }
}
