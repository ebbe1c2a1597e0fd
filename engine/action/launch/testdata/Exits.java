/** Ends its JVM with a status: Exits exit|halt|thread STATUS. */
public class Exits {
    public static void main(String[] args) throws InterruptedException {
        int status = Integer.parseInt(args[1]);
        if (args[0].equals("halt")) {
            Runtime.getRuntime().halt(status);
        }
        if (args[0].equals("thread")) {
            new Thread(() -> System.exit(status)).start();
            Thread.sleep(60_000);
        }
        System.exit(status);
    }
}

/** Ends the JVM of whichever tool loads it. */
class ExitsOnLoad {
    static {
        System.exit(512);
    }
}
