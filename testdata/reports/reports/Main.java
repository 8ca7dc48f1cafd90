package reports;

/** Runs the scenario that its first argument names. */
public class Main {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "names": Names.run(); break;
            case "late": Late.run(); break;
            case "locals": Calls.locals(); break;
            case "getters": Calls.getters(); break;
            case "blocked": Calls.blocked(); break;
            case "members": Members.run(); break;
            case "crowd": Crowd.run(); break;
            case "wide": Volume.wide(); break;
            case "many": Volume.many(Integer.parseInt(args[1])); break;
            case "nap":
                Thread.sleep(100_000); // nap
                break;
            case "fail":
                System.out.println("to the output, with \u00e9");
                System.err.println("to the errors");
                System.exit(3);
                break;
            default: throw new IllegalArgumentException(args[0]);
        }
        System.out.println("finished");
    }
}
