//! Figures on a canvas, and the sizes that they are laid out for.

use leptos::html::Div;
use leptos::prelude::*;
use pcaplab::plot::{self, Area, Figure, Image, Size, Surface, Theme};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, ResizeObserver};

/// A scaled slide deck reports no scale, so even a plain screen gets two pixels to one.
const LEAST_SCALE: f32 = 2.0;
/// In pixels. Browsers refuse much larger canvases.
const WIDEST: f32 = 4096.0;

struct Canvas {
    backend: CanvasBackend,
    context: CanvasRenderingContext2d,
}

fn context_of(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    canvas.get_context("2d").ok()?.map(JsCast::unchecked_into)
}

impl Canvas {
    /// Pixels can only be put on a canvas, not blended or stretched, so they pass through another.
    fn blend(&self, image: &Image, area: Area) -> Option<()> {
        let data = ImageData::new_with_u8_clamped_array(Clamped(&image.pixels), image.width as u32)
            .ok()?;
        let carrier: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
        carrier.set_width(data.width());
        carrier.set_height(data.height());
        context_of(&carrier)?.put_image_data(&data, 0.0, 0.0).ok()?;
        let [left, top, width, height] =
            [area.left, area.top, area.width(), area.height()].map(f64::from);
        self.context
            .draw_image_with_html_canvas_element_and_dw_and_dh(&carrier, left, top, width, height)
            .ok()
    }
}

impl Surface for Canvas {
    type Backend = CanvasBackend;

    fn backend(&mut self) -> &mut CanvasBackend {
        &mut self.backend
    }

    fn draw_image(&mut self, image: &Image, area: Area, is_smooth: bool) {
        self.context.set_image_smoothing_enabled(is_smooth);
        self.blend(image, area);
    }
}

pub fn draw(element: &HtmlCanvasElement, figure: &Figure, theme: Theme) -> Option<()> {
    // Its holder has a size even while the canvas is hidden, and the magnification of a widget is in it.
    let zoom =
        element.parent_element()?.get_bounding_client_rect().width() as f32 / figure.size.width;
    let is_framed = window().parent().ok().flatten().is_some_and(|parent| parent != window());
    let density =
        (window().device_pixel_ratio() as f32).max(if is_framed { LEAST_SCALE } else { 1.0 });
    let scale = (zoom * density).max(LEAST_SCALE).min(WIDEST / figure.size.width);
    element.set_width((figure.size.width * scale).round() as u32);
    element.set_height((figure.size.height * scale).round() as u32);
    let mut canvas = Canvas {
        backend: CanvasBackend::with_canvas_object(element.clone())?,
        context: context_of(element)?,
    };
    canvas.context.set_line_join("round");
    plot::paint(figure, theme, scale, &mut canvas).ok()
}

/// The inner size of an element, once it has one.
pub fn size_of(element: NodeRef<Div>) -> Memo<Option<Size>> {
    let size = RwSignal::new(None);
    Effect::new(move |_| {
        let element = element.get()?;
        let measured = element.clone();
        let measure = move || {
            let (width, height) = (measured.client_width() as f32, measured.client_height() as f32);
            size.try_set((width > 0.0 && height > 0.0).then_some(Size { width, height }));
        };
        measure();
        let callback = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        // The effect holds this until it is disposed of.
        Some(Watch { observer, _callback: callback })
    });
    Memo::new(move |_| size.get())
}

struct Watch {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
