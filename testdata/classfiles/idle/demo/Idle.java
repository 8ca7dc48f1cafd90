package demo;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Listens on a port of its own, reports whoever connects, and echoes its input. */
public class Idle {
    public static void main(String[] args) throws IOException {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        Thread acceptor = new Thread(() -> {
            try {
                server.accept();
                System.out.println("application port probed");
            } catch (IOException e) {
                e.printStackTrace();
            }
        });
        acceptor.setDaemon(true);
        acceptor.start();
        System.out.println("main started");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println("echo " + line);
        }
    }
}
