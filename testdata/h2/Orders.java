import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Inserts three rows into an H2 database in memory. H2 is needed only to run it. */
public class Orders {
    public static void main(String[] args) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:shop")) {
            database.createStatement().execute("create table orders(id int primary key, item varchar(20), quantity int)");
            PreparedStatement insert = database.prepareStatement("insert into orders values(?, ?, ?)");
            String[] items = {"apple", "pear", "plum"};
            for (int i = 0; i < items.length; i++) {
                insert.setInt(1, i + 1);
                insert.setString(2, items[i]);
                insert.setInt(3, 10 * (i + 1));
                insert.executeUpdate(); // insert
            }
            ResultSet sum = database.createStatement().executeQuery("select sum(quantity) from orders");
            sum.next();
            System.out.println("pieces: " + sum.getInt(1));
        }
    }
}
