//! Latencies as bars on a logarithmic scale, grouped by link.

const COLOURS: [&str; 6] = ["#2B6CA3", "#B9531C", "#2C7D54", "#8650A8", "#8A8F96", "#C9B458"];
const BASE: f64 = 280.0;

fn height(millis: f64) -> f64 {
    (millis / 30.0).log10() * 105.0
}

pub(super) fn draw(links: &[&str; 5], rows: &[(&str, [f64; 5])]) -> String {
    let text = |x: f64, y: f64, anchor: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{words}</text>"#)
    };
    let rect = |x: f64, y: f64, width: f64, height: f64, fill: &str| {
        format!(
            r#"<rect x="{x:.0}" y="{y:.0}" width="{width}" height="{height:.0}" fill="{fill}"/>"#
        )
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 340" font-family="sans-serif" font-size="12">"#.into(),
        rect(0.0, 0.0, 760.0, 340.0, "white"),
        text(380.0, 22.0, "middle", "99th percentile of one-way latency in ms, on a 50 ± 5 ms path (lower is better)"),
    ];
    for level in [50.0, 100.0, 300.0, 1000.0, 3000.0] {
        parts.push(rect(50.0, BASE - height(level), 700.0, 1.0, "#DDD"));
        parts.push(text(44.0, BASE - height(level) + 4.0, "end", &level.to_string()));
    }
    for (group, link) in links.iter().enumerate() {
        parts.push(text(120.0 + 140.0 * group as f64, BASE + 16.0, "middle", link));
    }
    for (place, ((name, latencies), colour)) in rows.iter().zip(COLOURS).enumerate() {
        for (group, &millis) in latencies.iter().enumerate() {
            let x = 63.0 + 140.0 * group as f64 + 19.0 * place as f64;
            parts.push(rect(x, BASE - height(millis), 17.0, height(millis), colour));
        }
        parts.push(rect(60.0 + 105.0 * place as f64, 313.0, 12.0, 12.0, colour));
        parts.push(text(77.0 + 105.0 * place as f64, 323.0, "start", name));
    }
    parts.join("\n") + "\n</svg>\n"
}
