package howdah;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Properties;

/** Ends the process, and leaves the launcher Oozie's error code if the work threw. */
final class Outcome {
    interface Work {
        void run() throws Exception;
    }

    private Outcome() {}

    static void of(Work work) {
        int status = 1;
        try {
            work.run();
            status = 0;
        } catch (InvocationTargetException wrapper) {
            thrown(wrapper.getCause());
        } catch (Throwable problem) {
            thrown(problem);
        } finally {
            System.out.flush();
            System.exit(status);
        }
    }

    private static void thrown(Throwable problem) {
        report("JA018", problem.toString());
        problem.printStackTrace();
    }

    private static void report(String code, String reason) {
        Properties report = new Properties();
        report.setProperty("error.code", code);
        report.setProperty("error.reason", reason);
        try (OutputStream file = new FileOutputStream("howdah-error.properties")) {
            report.store(file, null);
        } catch (IOException problem) {
            problem.printStackTrace();
        }
    }
}
