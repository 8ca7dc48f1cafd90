package beans;

import javax.persistence.Entity;
import javax.persistence.Id;
import org.hibernate.Session;
import org.hibernate.cfg.Configuration;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** Makes proxies with the real Spring AOP and Hibernate. */
public class Beans {
    public interface Pricer {
        int price(int quantity);
    }

    public static class FlatPricer implements Pricer {
        int rate;
        String currency;

        public int price(int quantity) {
            return rate * quantity; // price
        }
    }

    @Entity(name = "Customer")
    public static class Customer {
        @Id long id;
        String name;

        public String getName() {
            return name;
        }
    }

    // By interface only: Debian's Spring cannot make CGLIB proxies, since its ASM refuses the version that its CGLIB asks for.
    static Object advise(Object target) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.addAdvice(ExposeInvocationInterceptor.INSTANCE);
        return factory.getProxy();
    }

    static Session openDatabase() {
        Session session = new Configuration().addAnnotatedClass(Customer.class)
            .setProperty("hibernate.connection.driver_class", "org.h2.Driver")
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:shop")
            .setProperty("hibernate.dialect", "org.hibernate.dialect.H2Dialect")
            .buildSessionFactory().openSession();
        session.createSQLQuery("create table Customer (id bigint primary key, name varchar(20))").executeUpdate();
        session.createSQLQuery("insert into Customer values (1, 'ann'), (2, 'bob')").executeUpdate();
        return session;
    }

    public static void main(String[] args) {
        FlatPricer real = new FlatPricer();
        real.rate = 7;
        real.currency = "NOK";
        Pricer byInterface = (Pricer) advise(real);
        Session session = openDatabase();
        Customer loaded = (Customer) session.load(Customer.class, 1L), lazy = (Customer) session.load(Customer.class, 2L);
        loaded.getName();
        byInterface.price(2); // proxies
        System.out.println("initialised " + org.hibernate.Hibernate.isInitialized(lazy));
    }
}
