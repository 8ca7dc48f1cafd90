package elsewhere;

class Adder {
    static int add(int a, int b) {
        return a + b;
    }
}

public class Sum {
    public static void main(String[] args) {
        int total = Adder.add(Integer.parseInt(args[0]), 2);
        System.out.println("total " + total); // TOTAL
    }
}
