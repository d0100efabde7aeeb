// Spends its time in spin::space::turn.
mod space {
    #[inline(never)]
    pub fn turn(count: u64) {
        for i in 0..count {
            std::hint::black_box(i);
        }
    }
}

fn main() {
    space::turn(std::hint::black_box(100_000_000));
}
