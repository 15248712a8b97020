//! The `ranchpath` program.

fn main() -> std::process::ExitCode {
    ranchpath::main()
}
