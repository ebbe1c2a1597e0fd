package org.apache.oozie.action.hadoop;

/** What a config-class throws. Compiled classes link against these constructors. */
public class OozieActionConfiguratorException extends Exception {
    private static final long serialVersionUID = 1;

    public OozieActionConfiguratorException(String text, Throwable reason) {
        super(text, reason);
    }

    public OozieActionConfiguratorException(String text) {
        this(text, null);
    }

    public OozieActionConfiguratorException(Throwable reason) {
        this(String.valueOf(reason), reason);
    }
}
