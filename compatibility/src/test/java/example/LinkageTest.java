package example;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import static org.assertj.core.api.Assertions.assertThat;

import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The starter is compiled against one Spring Data, and a call that another lacks would fail only when it is reached. */
class LinkageTest {

    private record Call(String owner, String name, String descriptor) {
        boolean links() {
            String className = owner.replace('/', '.');
            if (!ClassUtils.isPresent(className, null)) {
                return false;
            }
            Class<?> type = ClassUtils.resolveClassName(className, null);
            if (name.equals("<init>")) {
                return Stream.of(type.getDeclaredConstructors()).anyMatch(it -> Type.getConstructorDescriptor(it).equals(descriptor));
            }
            return Stream.concat(Stream.of(type.getMethods()), Stream.of(ReflectionUtils.getAllDeclaredMethods(type)))
                    .anyMatch(it -> it.getName().equals(name) && Type.getMethodDescriptor(it).equals(descriptor));
        }
    }

    @Test
    void everyCallIntoSpringDataActuatorAndMicrometerLinks() throws IOException {
        Set<Call> calls = new HashSet<>();
        MethodVisitor collector = new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if (Stream.of("org/springframework/data/", "org/springframework/boot/actuate/", "io/micrometer/").anyMatch(owner::startsWith)) {
                    calls.add(new Call(owner, name, descriptor));
                }
            }

            @Override
            public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
                for (Object argument : arguments) {
                    if (argument instanceof Handle target) {
                        visitMethodInsn(0, target.getOwner(), target.getName(), target.getDesc(), false);
                    }
                }
            }
        };
        for (Resource file : new PathMatchingResourcePatternResolver().getResources("classpath*:io/dateline/spring/**/*.class")) {
            new ClassReader(file.getContentAsByteArray())
                    .accept(
                            new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                                @Override
                                public MethodVisitor visitMethod(
                                        int access, String name, String descriptor, String signature, String[] exceptions) {
                                    return collector;
                                }
                            },
                            0);
        }

        assertThat(calls).isNotEmpty().filteredOn(call -> !call.links()).isEmpty();
    }
}
