package howdah;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;

/**
 * Runs a java action: Run MAIN_CLASS [ARG...]. Unlike plain java, it tells an
 * exception from exit(1), and ends when main returns, whatever threads remain.
 */
public final class Run {
    private Run() {}

    public static void main(String[] line) {
        System.setProperty("oozie.job.launch.time", Long.toString(System.currentTimeMillis()));
        Runtime.getRuntime().addShutdownHook(new Thread(Run::printChildren));
        String[] args = Arrays.copyOfRange(line, 1, line.length);
        Arrays.setAll(args, i -> args[i].isEmpty() ? null : args[i]); // as in Oozie
        Outcome.of(() -> {
            addHadoopDefaults();
            Method main = Class.forName(line[0]).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) args);
        });
    }

    /** Puts the child tag into every Configuration, even where the application brings its own site files. */
    private static void addHadoopDefaults() throws ReflectiveOperationException {
        try {
            Class.forName("org.apache.hadoop.conf.Configuration")
                .getMethod("addDefaultResource", String.class).invoke(null, "howdah-defaults.xml");
        } catch (ClassNotFoundException | LinkageError withoutHadoop) {
            // Then main starts no Hadoop jobs.
        }
    }

    /** Shows the launcher the ids that main has listed. */
    private static void printChildren() {
        try {
            byte[] list = Files.readAllBytes(new File(System.getProperty("oozie.action.externalChildIDs", "")).toPath());
            for (String id : new String(list, StandardCharsets.UTF_8).split("[,\\s]+")) {
                System.out.println("Child of this action: " + id);
            }
        } catch (IOException none) {
            // Few programs write the file.
        }
    }
}
