/* A panic aborts, so nothing unwinds. This drops the tables that the libraries have all the same. */
SECTIONS {
  /DISCARD/ : { *(.eh_frame .gcc_except_table*) }
} INSERT AFTER .text;

/* Under RUST_BACKTRACE=1 each error asks for a backtrace, and without tables the unwinder aborts.
   A function that does no harm takes its place, so a backtrace is empty. */
EXTERN(getpid)
_Unwind_Backtrace = getpid;
