package web;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

public class Greeter extends HttpServlet {
    private String own;

    @Override
    public void init() {
        own = System.getProperty("own");
        System.out.println("greeter is up"); // UP
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String name = request.getParameter("name");
        response.getWriter().print("hello " + name); // GREET
    }

    @Override
    public void destroy() {
        System.out.println("greeter is down");
    }
}
