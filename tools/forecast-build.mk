# Builds zlib's examples, for tools/check-forecast.
objects = enough.o gun.o gzappend.o gzjoin.o gzlog.o zran.o fitblk.o gznorm.o
CFLAGS = -O2 -w -fPIC

# The objects can be compiled side by side.
library: $(objects)
	$(CC) -shared -Wl,-z,muldefs -o examples.so $^

# Each of these waits for the one before.
gzlog.s: gun.s
gun.s: enough.s
%.s: %.c
	$(CC) $(CFLAGS) -S $<
