//! The `ranchpath` program.

/// A plan is made of many small strings, for which the system's allocator takes a fifth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ranchpath::main()
}
