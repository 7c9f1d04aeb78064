package io.dateline.benchmarks.drill;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.time.Clock;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;

/**
 * A Java agent that puts the wall clock of {@code java.time} ahead by the milliseconds in its argument. Write timestamps and
 * the times that instances share all come from that clock. Debian's libfaketime would make the JVM's timed waits spin.
 */
public final class SkewAgent implements ClassFileTransformer {
    /** By the name of a method that asks the operating system for the time, what is added to its result. */
    private final Map<String, Long> additions;

    private SkewAgent(long millis) {
        additions = Map.of("currentTimeMillis", millis, "getNanoTimeAdjustment", millis * 1_000_000);
    }

    public static void premain(String millis, Instrumentation instrumentation) throws UnmodifiableClassException {
        SkewAgent agent = new SkewAgent(Long.parseLong(millis));
        Class<?>[] clocks = {Clock.class, Clock.systemUTC().getClass()};
        instrumentation.addTransformer(agent, true);
        instrumentation.retransformClasses(clocks);
        instrumentation.removeTransformer(agent);
    }

    /** The jar has only a manifest, since this class is on the class path. */
    static Path writeJar(Path directory) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.putValue("Premain-Class", SkewAgent.class.getName());
        attributes.putValue("Can-Retransform-Classes", "true");
        Path jar = directory.resolve("skew-agent.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return jar;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] code) {
        if (loaded == null) {
            return code;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(code)
                .accept(
                        new ClassVisitor(Opcodes.ASM9, writer) {
                            @Override
                            public MethodVisitor visitMethod(
                                    int access, String method, String type, String signature, String[] exceptions) {
                                return skewed(super.visitMethod(access, method, type, signature, exceptions));
                            }
                        },
                        0);
        return writer.toByteArray();
    }

    private MethodVisitor skewed(MethodVisitor method) {
        return new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String called, String type, boolean ofInterface) {
                super.visitMethodInsn(opcode, owner, called, type, ofInterface);
                Long addition = additions.get(called);
                if (addition != null) {
                    super.visitLdcInsn(addition);
                    super.visitInsn(Opcodes.LADD);
                }
            }
        };
    }
}
