import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Base64;

import org.apache.oozie.cli.OozieCLI;

/**
 * Runs Oozie's own command line once for each line of input, to spare a JVM's start for each.
 * A line holds arguments with tabs between. An answer holds the exit status, stdout and stderr.
 */
public class Driver {
    public static void main(String[] unused) throws Exception {
        PrintStream answers = System.out, crashes = System.err;
        Thread.currentThread().setUncaughtExceptionHandler((thread, cause) -> cause.printStackTrace(crashes));
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        Base64.Encoder base64 = Base64.getEncoder();
        for (String line; (line = lines.readLine()) != null; ) {
            ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
            System.setOut(new PrintStream(out, true, "UTF-8"));
            System.setErr(new PrintStream(err, true, "UTF-8"));
            int status = new OozieCLI().run(line.split("\t")) & 0xff;
            answers.printf("[%d,\"%s\",\"%s\"]%n", status,
                    base64.encodeToString(out.toByteArray()), base64.encodeToString(err.toByteArray()));
        }
    }
}
