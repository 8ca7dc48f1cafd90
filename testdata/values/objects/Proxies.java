import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.hibernate.proxy.AbstractLazyInitializer;

/** Real JDK proxies, and classes with the names and fields of those that libraries generate. */
class Proxies {
    interface Greeter { String greet(); }

    static class Service implements Greeter {
        String name;
        int calls;
        Service named(String name) { this.name = name; return this; }
        @Override public String greet() { return name; }
    }

    static class Forwarder implements InvocationHandler {
        final Object target;
        Forwarder(Object target) { this.target = target; }
        @Override public Object invoke(Object proxy, Method method, Object[] args) throws Exception { return method.invoke(target, args); }
    }

    static class TargetSource { Object target; }

    static class Advised { TargetSource targetSource = new TargetSource(); }

    static class Interceptor { Advised advised = new Advised(); }

    static class Service$$SpringCGLIB$$0 extends Service { Object CGLIB$CALLBACK_0; }

    static class Service$ByteBuddy$x1 extends Service { Object delegate; }

    static class Service$HibernateProxy$x1 extends Service { AbstractLazyInitializer $$_hibernate_interceptor = new AbstractLazyInitializer(); }

    static Object jdk(Object target) {
        return Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {Greeter.class}, new Forwarder(target));
    }

    static Object spring(Object target) {
        Interceptor interceptor = new Interceptor();
        interceptor.advised.targetSource.target = target;
        Service$$SpringCGLIB$$0 proxy = new Service$$SpringCGLIB$$0();
        proxy.CGLIB$CALLBACK_0 = interceptor;
        return proxy;
    }

    static Object byteBuddy(Object target) {
        Service$ByteBuddy$x1 proxy = new Service$ByteBuddy$x1();
        proxy.delegate = target;
        return proxy;
    }

    static Object hibernate(Object target) {
        Service$HibernateProxy$x1 proxy = new Service$HibernateProxy$x1();
        proxy.$$_hibernate_interceptor.id = 7L;
        proxy.$$_hibernate_interceptor.target = target;
        return proxy;
    }
}
