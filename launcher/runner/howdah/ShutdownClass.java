package howdah;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** Edits the class file of java.lang.Shutdown. The format is in chapter 4 of the JVM's specification. */
final class ShutdownClass {
    // Tags of constants.
    private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, METHOD = 10, INTERFACE_METHOD = 11,
        NAME_AND_TYPE = 12, METHOD_HANDLE = 15, METHOD_TYPE = 16;
    // Instructions.
    private static final int LDC_W = 0x13, ILOAD_0 = 0x1a, ISTORE_0 = 0x3b, POP = 0x57, RETURN = 0xb1,
        INVOKEVIRTUAL = 0xb6, INVOKESTATIC = 0xb8, INVOKEINTERFACE = 0xb9, CHECKCAST = 0xc0;
    /** The offset of the number of constants, which the constants follow. */
    private static final int CONSTANT_COUNT = 8;

    private final byte[] original;
    private final ByteBuffer in;
    /** The original's text constants, by index. */
    private final String[] texts;
    private final Bytes addedConstants = new Bytes();
    private int constantCount;

    ShutdownClass(InputStream file) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        for (int n = file.read(buffer); n >= 0; n = file.read(buffer)) {
            content.write(buffer, 0, n);
        }
        original = content.toByteArray();
        in = ByteBuffer.wrap(original);
        skip(CONSTANT_COUNT);
        constantCount = in.getChar();
        texts = new String[constantCount];
    }

    /** Returns the class with a halt(int) that first passes its status through a new hook. */
    byte[] callingOnHalt(Class<? extends IntUnaryOperator> hook) throws IOException {
        readConstants();
        int constantsEnd = in.position();
        if (!Arrays.asList(texts).contains("halt0")) {
            throw new IOException("Shutdown has no halt0");
        }
        skip(6); // the flags, the class and its superclass
        skip(2 * in.getChar()); // the interfaces
        for (int fields = in.getChar(); fields > 0; fields--) {
            skip(6);
            skipAttributes();
        }
        findHalt();
        int attributesStart = in.position();
        skipAttributes();
        int attributesEnd = in.position();
        byte[] code = haltCode(hook.getName());

        Bytes out = new Bytes();
        out.write(original, 0, CONSTANT_COUNT);
        out.writeShort(constantCount);
        out.write(original, CONSTANT_COUNT + 2, constantsEnd - CONSTANT_COUNT - 2);
        out.write(addedConstants.toArray());
        out.write(original, constantsEnd, attributesStart - constantsEnd);
        out.writeShort(1); // Code is the method's one attribute.
        out.write(code);
        out.write(original, attributesEnd, original.length - attributesEnd);
        return out.toArray();
    }

    private void readConstants() {
        for (int i = 1; i < texts.length; i++) {
            int tag = in.get();
            switch (tag) {
                case UTF8:
                    byte[] text = new byte[in.getChar()];
                    in.get(text);
                    texts[i] = new String(text, StandardCharsets.UTF_8);
                    break;
                case LONG:
                case DOUBLE:
                    skip(8);
                    i++; // These take two indexes.
                    break;
                case CLASS:
                case STRING:
                case METHOD_TYPE:
                    skip(2);
                    break;
                case METHOD_HANDLE:
                    skip(3);
                    break;
                default:
                    skip(4);
            }
        }
    }

    /** Reads on to the attributes of halt(int). */
    private void findHalt() throws IOException {
        for (int methods = in.getChar(); methods > 0; methods--) {
            skip(2);
            String name = texts[in.getChar()];
            String type = texts[in.getChar()];
            if (name.equals("halt") && type.equals("(I)V")) {
                return;
            }
            skipAttributes();
        }
        throw new IOException("Shutdown has no halt(int)");
    }

    private void skipAttributes() {
        for (int attributes = in.getChar(); attributes > 0; attributes--) {
            skip(2);
            skip(in.getInt());
        }
    }

    private void skip(int bytes) {
        in.position(in.position() + bytes);
    }

    /**
     * Returns the Code attribute for the following. Java's own classes cannot name the hook, so they load it.
     *
     * <pre>
     * try {
     *     Object hook = ClassLoader.getSystemClassLoader().loadClass(HOOK).newInstance();
     *     status = ((IntUnaryOperator) hook).applyAsInt(status);
     * } catch (Throwable outOfMemory) {
     * }
     * halt0(status);
     * </pre>
     */
    private byte[] haltCode(String hook) throws IOException {
        String operator = "java/util/function/IntUnaryOperator";
        Bytes code = new Bytes();
        code.tagged(INVOKESTATIC, method(METHOD, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
        code.tagged(LDC_W, constant(STRING, text(hook)));
        code.tagged(INVOKEVIRTUAL, method(METHOD, "java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"));
        code.tagged(INVOKEVIRTUAL, method(METHOD, "java/lang/Class", "newInstance", "()Ljava/lang/Object;"));
        code.tagged(CHECKCAST, constant(CLASS, text(operator)));
        code.tagged(ILOAD_0);
        code.tagged(INVOKEINTERFACE, method(INTERFACE_METHOD, operator, "applyAsInt", "(I)I"));
        code.write(new byte[] {2, 0}); // the number of arguments, and padding
        code.tagged(ISTORE_0);
        int tryEnd = code.size();
        haltAndReturn(code);
        int handler = code.size();
        code.tagged(POP);
        haltAndReturn(code);

        Bytes frames = new Bytes();
        frames.writeShort(1);
        frames.writeByte(64 + handler); // the same locals, and one value on the stack
        frames.tagged(7, constant(CLASS, text("java/lang/Throwable"))); // which is an object of this class

        Bytes body = new Bytes();
        body.shorts(2, 1); // the sizes of the stack and of the locals
        body.writeInt(code.size());
        body.write(code.toArray());
        body.shorts(1, 0, tryEnd, handler, 0); // one handler, for any exception
        body.writeShort(1);
        body.write(attribute("StackMapTable", frames));
        return attribute("Code", body);
    }

    private void haltAndReturn(Bytes code) throws IOException {
        code.tagged(ILOAD_0);
        code.tagged(INVOKESTATIC, method(METHOD, "java/lang/Shutdown", "halt0", "(I)V"));
        code.tagged(RETURN);
    }

    private byte[] attribute(String name, Bytes content) throws IOException {
        Bytes attribute = new Bytes();
        attribute.writeShort(text(name));
        attribute.writeInt(content.size());
        attribute.write(content.toArray());
        return attribute.toArray();
    }

    // Each of these three adds a constant, and returns its index.

    private int text(String text) throws IOException {
        addedConstants.writeByte(UTF8);
        addedConstants.writeUTF(text);
        return constantCount++;
    }

    private int constant(int tag, int... indexes) throws IOException {
        addedConstants.tagged(tag, indexes);
        return constantCount++;
    }

    private int method(int tag, String owner, String name, String type) throws IOException {
        return constant(tag, constant(CLASS, text(owner)), constant(NAME_AND_TYPE, text(name), text(type)));
    }

    private static final class Bytes extends DataOutputStream {
        Bytes() {
            super(new ByteArrayOutputStream());
        }

        /** Writes one byte, and then numbers of two bytes: an instruction, or a constant. */
        void tagged(int tag, int... numbers) throws IOException {
            writeByte(tag);
            shorts(numbers);
        }

        void shorts(int... numbers) throws IOException {
            for (int number : numbers) {
                writeShort(number);
            }
        }

        byte[] toArray() {
            return ((ByteArrayOutputStream) out).toByteArray();
        }
    }
}
