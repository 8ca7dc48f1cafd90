package loaders;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** Loads the plugin in the folder args[0] once more for each line "load", and runs every copy for each line "run". */
public class Host {
    public static void main(String[] args) throws Exception {
        List<IntConsumer> copies = new ArrayList<>();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            if (line.equals("load")) {
                ClassLoader loader = new URLClassLoader(new URL[] {new File(args[0]).toURI().toURL()});
                copies.add((IntConsumer) loader.loadClass("plugin.Plugin").getConstructor().newInstance());
            } else {
                for (int i = 0; i < copies.size(); i++) copies.get(i).accept(i);
            }
            System.out.println("done " + line);
        }
    }
}
