/*
 * This is installed as libgcc_s.a, in a folder that the linker searches last. Only a link with
 * -static gets so far, and there libgcc's unwinder has another name.
 */
INPUT(-lgcc_eh)
