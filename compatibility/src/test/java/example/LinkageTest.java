package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Dateline is compiled against one version of each library, and a use that another lacks would fail only when it is reached. */
class LinkageTest {
    /** Dateline uses these only once it has found that they exist. */
    private static final Set<String> OPTIONAL = Set.of(
            "com/datastax/oss/driver/api/core/type/VectorType",
            "org/springframework/boot/actuate/endpoint/Access",
            "org/springframework/boot/actuate/endpoint/EndpointAccessResolver",
            "io/dateline/spring/actuate/EndpointAccess$Resolved");

    /** A method, a constructor, a field, or with no name the class alone. */
    private record Use(String owner, String name, String descriptor) {
        boolean links() {
            try {
                return isDeclared();
            } catch (LinkageError | IllegalStateException ownerDoesNotLink) {
                return false;
            }
        }

        private boolean isDeclared() {
            String className = owner.replace('/', '.');
            if (!ClassUtils.isPresent(className, null)) {
                return false;
            }
            Class<?> type = ClassUtils.resolveClassName(className, null);
            if (name.isEmpty()) {
                return true;
            } else if (name.equals("<init>")) {
                return Stream.of(type.getDeclaredConstructors())
                        .anyMatch(it -> Type.getConstructorDescriptor(it).equals(descriptor));
            } else if (!descriptor.startsWith("(")) {
                return Stream.concat(Stream.of(type.getFields()), Stream.ofNullable(ReflectionUtils.findField(type, name)))
                        .anyMatch(it -> it.getName().equals(name) && Type.getDescriptor(it.getType()).equals(descriptor));
            }
            return Stream.of(type.getMethods(), Object.class.getMethods(), ReflectionUtils.getAllDeclaredMethods(type))
                    .flatMap(Stream::of)
                    .anyMatch(it -> it.getName().equals(name) && Type.getMethodDescriptor(it).equals(descriptor));
        }
    }

    private static final class Uses extends MethodVisitor {
        private final Set<Use> found = new HashSet<>();

        Uses() {
            super(SpringAsmInfo.ASM_VERSION);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            visitFieldInsn(opcode, owner, name, descriptor);
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            boolean optional = OPTIONAL.stream().anyMatch(type -> owner.equals(type) || descriptor.endsWith("L" + type + ";"));
            if (!owner.startsWith("java/") && !owner.startsWith("[") && !optional) {
                found.add(new Use(owner, name, descriptor));
            }
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            visitFieldInsn(opcode, type, "", "");
        }

        @Override
        public void visitLdcInsn(Object constant) {
            if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
                visitTypeInsn(0, type.getInternalName());
            }
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle target) {
                    visitFieldInsn(0, target.getOwner(), target.getName(), target.getDesc());
                }
            }
        }
    }

    @Test
    void everyUseLinks() throws IOException {
        Uses uses = new Uses();
        ClassVisitor methods = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
                return uses;
            }
        };
        for (Resource file : new PathMatchingResourcePatternResolver().getResources("classpath*:io/dateline/**/*.class")) {
            if (!file.getURI().toString().contains("/io/dateline/testkit/")) {
                try (InputStream code = file.getInputStream()) {
                    new ClassReader(code).accept(methods, 0);
                }
            }
        }

        assertThat(uses.found).isNotEmpty().filteredOn(use -> !use.links()).isEmpty();
    }
}
