// SPDX-License-Identifier: GPL-2.0-only
// Compiles a generated class again and again for some seconds, which keeps the JVM's own compilers,
// its class loader and its collector busy.
//
//   java Compile.java FOLDER
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

public class Compile {
	public static void main(String[] arguments) throws Exception {
		StringBuilder text = new StringBuilder("class Generated {\n");
		for (int i = 0; i < 200; i++)
			text.append("int f%d(java.util.List<String> l) { return l.stream().mapToInt(s -> s.length() + %d).sum(); }\n"
					.formatted(i, i));
		Path source = Files.writeString(Path.of(arguments[0], "Generated.java"), text.append("}\n"));
		for (long end = System.nanoTime() + 4_000_000_000L; System.nanoTime() < end;)
			ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString());
	}
}
