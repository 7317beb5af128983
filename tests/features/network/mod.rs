//! What a multiplayer game needs: deltas, differences, the states of single things, and looking back.

mod deltas;
mod differences;
mod looking_back;
mod prediction;
#[path = "../../../benches/reference/traffic.rs"]
mod traffic;
