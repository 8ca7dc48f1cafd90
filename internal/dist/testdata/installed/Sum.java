public class Sum {
    public static void main(String[] args) {
        int product = Integer.parseInt(args[0]) * 7;
        System.out.println(product); // product
    }
}
