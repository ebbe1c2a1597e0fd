import org.apache.hadoop.hive.ql.ErrorMsg;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;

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

    /** Raises Hive's error 10240. The TRUNCATE that it is meant for gives 40000 in Hive 2.3. */
    public static class Error10240 extends AbstractSemanticAnalyzerHook {
        @Override
        public ASTNode preAnalyze(HiveSemanticAnalyzerHookContext context, ASTNode query) throws SemanticException {
            throw new SemanticException(ErrorMsg.TRUNCATE_LIST_BUCKETED_COLUMN.getMsg());
        }
    }
}

/** Ends the JVM of whichever tool loads it. */
class ExitsOnLoad {
    static {
        System.exit(512);
    }
}
