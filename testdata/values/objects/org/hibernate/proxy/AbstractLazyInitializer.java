package org.hibernate.proxy;

/** Has the name and the fields by which Hibernate's class is recognised. */
public class AbstractLazyInitializer {
    public Object id;
    public Object target;
}
