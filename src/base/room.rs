/// Makes room in `items` for what they come to, if they stand for `share` of it, and up to `most`.
/// Growing by doubling would copy them again and again, and take up to three times their memory.
pub fn make_room<T>(items: &mut Vec<T>, share: f64, most: usize) {
    let expected = |margin: f64| {
        ((items.len() as f64 / share * margin) as usize).clamp(items.len(), most.max(items.len()))
    };
    // A guess from a part is seldom right, so it is only acted on when room is getting short.
    if items.capacity() < expected(1.0).min(items.len() + items.len() / 16) {
        items.reserve_exact(expected(1.15) - items.len());
    }
}
