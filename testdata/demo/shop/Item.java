package shop;

class Item {
    final String name;
    final String category;
    final int quantity;
    final int cents;

    Item(String name, String category, int quantity, int cents) {
        this.name = name;
        this.category = category;
        this.quantity = quantity;
        this.cents = cents;
    }
}
