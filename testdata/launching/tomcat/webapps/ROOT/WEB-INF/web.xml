<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="5.0" metadata-complete="true">
  <servlet>
    <servlet-name>greeter</servlet-name>
    <servlet-class>web.Greeter</servlet-class>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>greeter</servlet-name>
    <url-pattern>/</url-pattern>
  </servlet-mapping>
</web-app>
