//! Shapes and text on pixels. Callers measure in points.

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

use super::{
    layout::Area,
    text::{Fonts, Request},
    theme::Colour,
};

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub size: f32,
    pub colour: Colour,
    pub bold: bool,
    /// Where the text sits in a wider area: 0 left, 0.5 centre, 1 right.
    pub align: f32,
    pub lines: usize,
}

impl Style {
    pub(super) const fn new(size: f32, colour: Colour) -> Self {
        Self { size, colour, bold: false, align: 0.0, lines: 1 }
    }

    pub(super) const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub(super) const fn aligned(self, align: f32) -> Self {
        Self { align, ..self }
    }
}

pub(super) struct Canvas<'a> {
    pub pixmap: &'a mut Pixmap,
    pub fonts: &'a mut Fonts,
    /// Pixels to a point.
    pub scale: f32,
}

pub(super) fn colour(rgb: Colour, opacity: f32) -> Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color::from_rgba8(red, green, blue, (opacity * 255.0) as u8)
}

fn paint(colour: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour);
    paint
}

impl Canvas<'_> {
    /// On whole pixels and at least one wide, so that rules are sharp.
    pub(super) fn fill(&mut self, area: Area, rgb: Colour) {
        let [x, y, width, height] =
            [area.x, area.y, area.width, area.height].map(|n| (n * self.scale).round());
        if let Some(rect) = Rect::from_xywh(x, y, width.max(1.0), height.max(1.0)) {
            let sharp = Paint { anti_alias: false, ..paint(colour(rgb, 1.0)) };
            self.pixmap.fill_rect(rect, &sharp, Transform::identity(), None);
        }
    }

    pub(super) fn card(&mut self, area: Area, radius: f32, rgb: Colour) {
        if let Some(path) = rounded(area, radius) {
            let transform = Transform::from_scale(self.scale, self.scale);
            self.pixmap.fill_path(
                &path,
                &paint(colour(rgb, 1.0)),
                FillRule::Winding,
                transform,
                None,
            );
        }
    }

    pub(super) fn outline(&mut self, area: Area, radius: f32, width: f32, rgb: Colour) {
        if let Some(path) = rounded(area.inset(width / 2.0, width / 2.0), radius) {
            self.stroke(&path, width, colour(rgb, 1.0));
        }
    }

    pub(super) fn stroke(&mut self, path: &Path, width: f32, colour: Color) {
        let stroke = Stroke {
            width,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        let transform = Transform::from_scale(self.scale, self.scale);
        self.pixmap.stroke_path(path, &paint(colour), &stroke, transform, None);
    }

    /// Width and height, when wrapped to `width`.
    pub(super) fn measure(&mut self, text: &str, style: Style, width: f32) -> (f32, f32) {
        let (width, height) = self.fonts.measure(&self.request(text, style, width));
        (width / self.scale, height / self.scale)
    }

    /// Centred vertically. A stack of accents may rise a little above `area`, and no further.
    pub(super) fn text(&mut self, area: Area, text: &str, style: Style) {
        let (width, height) = self.measure(text, style, area.width);
        let left = ((area.x + (area.width - width) * style.align) * self.scale).round() as i32;
        let top = ((area.y + (area.height - height) / 2.0) * self.scale).round() as i32;
        let (slack, stride) = (3.0, self.pixmap.width() as i32);
        let span = |from: f32, length: f32, end: u32| {
            let pixel = |points: f32| ((points * self.scale) as i32).clamp(0, end as i32);
            pixel(from - slack)..pixel(from + length + slack)
        };
        let columns = span(area.x, area.width, self.pixmap.width());
        let rows = span(area.y, area.height, self.pixmap.height());
        let request = self.request(text, style, area.width);
        let data = self.pixmap.data_mut();
        self.fonts.draw(&request, style.colour, |x, y, ink| {
            let (x, y, alpha) = (left + x, top + y, u32::from(ink.a()));
            if alpha > 0 && columns.contains(&x) && rows.contains(&y) {
                let pixel = &mut data[4 * (y * stride + x) as usize..];
                for (under, over) in pixel.iter_mut().zip([ink.r(), ink.g(), ink.b()]) {
                    *under =
                        ((u32::from(over) * alpha + u32::from(*under) * (255 - alpha)) / 255) as u8;
                }
            }
        });
    }

    fn request(&self, text: &str, style: Style, width: f32) -> Request {
        let (size, width) =
            ((style.size * self.scale).round() as u32, (width * self.scale).ceil() as u32);
        Request { text: text.into(), size, bold: style.bold, width, lines: style.lines }
    }
}

fn rounded(Area { x, y, width, height }: Area, radius: f32) -> Option<Path> {
    let (right, bottom, mut path) = (x + width, y + height, PathBuilder::new());
    let r = radius.min(width / 2.0).min(height / 2.0);
    path.move_to(x + r, y);
    path.line_to(right - r, y);
    path.quad_to(right, y, right, y + r);
    path.line_to(right, bottom - r);
    path.quad_to(right, bottom, right - r, bottom);
    path.line_to(x + r, bottom);
    path.quad_to(x, bottom, x, bottom - r);
    path.line_to(x, y + r);
    path.quad_to(x, y, x + r, y);
    path.close();
    path.finish()
}
