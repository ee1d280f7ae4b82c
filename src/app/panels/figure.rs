//! Shows a figure, and passes the pointer and the keys on to it.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::{Canvas, Div};
use leptos::prelude::*;
use pcaplab::panels::Query;
use pcaplab::plot::{Area, Figure, Handle, Hit, Size, Target, Xy};
use pcaplab::settings::{Choices, Panel};

use super::figure_menu::{Menu, Numbers};
use crate::answers::{Latest, ask, content, problem};
use crate::canvas;
use crate::help::{self, Tip};
use crate::messages::Problem;
use crate::state::State;

/// A press that moves less than this is a click.
const SLOP: f32 = 4.0;

/// On a large screen, text and markers grow with the picture.
fn zoom(size: Size) -> f32 {
    let tall =
        window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0) as f32;
    (size.width / 900.0).min(tall / 720.0).clamp(1.0, 2.0)
}

/// The style of an element that lies over `area` of a figure.
fn covering(area: Area, Size { width, height }: Size) -> String {
    let [left, top, across, down] =
        [area.left / width, area.top / height, area.width() / width, area.height() / height]
            .map(|share| share * 100.0);
    format!("left:{left}%;top:{top}%;width:{across}%;height:{down}%")
}

#[component]
pub fn FigureView(panel: Panel) -> impl IntoView {
    let state = State::get();
    let (holder, surface) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new());
    let size = canvas::size_of(holder);
    let latest = ask::<Figure>(state, move || {
        let size = size.get()?;
        Some(Query::Figure(
            panel,
            Size {
                width: (size.width / zoom(size)).floor(),
                height: (size.height / zoom(size)).floor(),
            },
        ))
    });
    Effect::new(move |_| canvas::draw(&surface.get()?, &*content(latest)?, state.theme.get()));
    let shows_numbers = RwSignal::new(false);
    let text =
        move |pick: fn(&Figure) -> &String| content(latest).map(|figure| pick(&figure).clone());
    let title = move || text(|figure| &figure.title).unwrap_or(panel.choice().label.into());

    let pointer = Pointer {
        state,
        latest,
        surface,
        press: StoredValue::new(None),
        held: StoredValue::new(None),
        focus: RwSignal::new(None),
        brush: RwSignal::new(None),
        is_on_handle: RwSignal::new(false),
        place: RwSignal::new(None),
    };
    let lit = move || {
        let figure = content(latest)?;
        let linked = state.hovered.read().as_ref().and_then(|target| {
            figure.hits.iter().find(|hit| hit.target == *target).map(|hit| hit.area)
        });
        let area = pointer.brush.get().or(pointer.focus.get().map(|hit| hit.area)).or(linked)?;
        Some(view! { <div class="lit" style=covering(area, figure.size)></div> })
    };
    let halo = move || {
        let figure = content(latest)?;
        let ((width, height), at) = (figure.halo?, pointer.place.get()?);
        Some(
            view! { <div class="lit halo" style=covering(Area::around(at, width, height), figure.size)></div> },
        )
    };
    let keys = move || {
        let moves = content(latest).is_some_and(|figure| !figure.handles.is_empty());
        format!(
            "Arrow keys visit its parts, and Enter selects one.{}",
            if moves { " M takes hold of what can be dragged." } else { "" }
        )
    };
    let cursor = move || match pointer.focus.read().as_ref() {
        _ if pointer.is_on_handle.get() => "grab",
        Some(hit) if hit.target != Target::Nothing => "pointer",
        _ => "default",
    };

    view! {
        <div class="heading">
            <p><strong>{title}</strong><span class="caption">{move || text(|figure| &figure.caption)}</span></p>
            <Menu panel latest shows_numbers />
        </div>
        <div class="figure" node_ref=holder>
            <canvas node_ref=surface hidden=move || content(latest).is_none() tabindex="0" role="img" style:cursor=cursor
                class:draggable=move || content(latest).is_some_and(|figure| !figure.handles.is_empty())
                aria-description=keys aria-label=move || text(|figure| &figure.summary)
                on:pointerdown=move |event| { pointer.down(&event); }
                on:pointermove=move |event| { pointer.moved(&event); }
                on:pointerup=move |event| { pointer.up(&event); }
                on:pointercancel=move |_| pointer.cancel()
                on:pointerleave=move |_| { pointer.point_at(None); pointer.place.set(None); }
                on:blur=move |_| pointer.cancel()
                on:keydown=move |event| { pointer.key(&event); }
            ></canvas>
            <p class="keys" aria-hidden="true">{keys}</p>
            {lit}{halo}
            <Show when=move || shows_numbers.get()><Numbers latest /></Show>
            <Problem text=Signal::derive(move || problem(latest)) />
        </div>
    }
}

#[derive(Clone, Copy)]
struct Pointer {
    state: State,
    latest: Latest<Figure>,
    surface: NodeRef<Canvas>,
    /// Where the button went down, and on which handle.
    press: StoredValue<Option<(Xy, Option<Handle>)>>,
    /// The handle that the keys are moving: its place, where it was, and where it is.
    held: StoredValue<Option<(usize, Handle, Xy, Xy)>>,
    /// What the pointer or the arrow keys are on.
    focus: RwSignal<Option<Hit>>,
    brush: RwSignal<Option<Area>>,
    is_on_handle: RwSignal<bool>,
    place: RwSignal<Option<Xy>>,
}

impl Pointer {
    /// The figure, and where in it an event lies.
    fn locate(self, event: &PointerEvent) -> Option<(std::sync::Arc<Figure>, Xy)> {
        let (figure, edges) =
            (content(self.latest)?, self.surface.get()?.get_bounding_client_rect());
        let across = (f64::from(event.client_x()) - edges.left()) / edges.width();
        let down = (f64::from(event.client_y()) - edges.top()) / edges.height();
        let at = (across as f32 * figure.size.width, down as f32 * figure.size.height);
        Some((figure, at))
    }

    fn point_at(self, hit: Option<Hit>) {
        if hit == *self.focus.read() {
            return;
        }
        help::show(hit.as_ref().and_then(|hit| {
            let edges = self.surface.get()?.get_bounding_client_rect();
            let scale = edges.width() / f64::from(content(self.latest)?.size.width);
            let (x, y) = (
                |x: f32| edges.left() + f64::from(x) * scale,
                |y: f32| edges.top() + f64::from(y) * scale,
            );
            Some(Tip {
                text: hit.tip.clone(),
                beside: [x(hit.area.left), y(hit.area.top), x(hit.area.right), y(hit.area.bottom)],
                is_help: false,
            })
        }));
        self.state.hovered.set(
            hit.as_ref()
                .map(|hit| hit.target.clone())
                .filter(|target| !matches!(target, Target::Nothing | Target::Set(_))),
        );
        self.focus.set(hit);
    }

    fn down(self, event: &PointerEvent) -> Option<()> {
        let (figure, at) = self.locate(event).filter(|_| event.button() == 0)?;
        self.press.set_value(Some((at, figure.handle(at).cloned())));
        if figure.handle(at).is_some_and(Handle::acts_at_once) {
            self.moved(event);
        }
        self.surface.get()?.set_pointer_capture(event.pointer_id()).ok()
    }

    fn moved(self, event: &PointerEvent) -> Option<()> {
        let (figure, at) = self.locate(event)?;
        self.place.set(Some(at));
        match self.press.get_value() {
            Some((from, Some(handle))) => self.state.activate(figure.dragged(&handle, from, at)?),
            Some((from, None)) if (at.0 - from.0).abs().max((at.1 - from.1).abs()) > SLOP => {
                self.point_at(None);
                self.brush.set(figure.brushed(from, at).map(|(area, _)| area));
            }
            Some(_) => {}
            None => {
                self.is_on_handle.set(figure.handle(at).is_some());
                self.point_at(figure.hit(at).filter(|_| !self.is_on_handle.get()));
            }
        }
        Some(())
    }

    fn up(self, event: &PointerEvent) -> Option<()> {
        let (press, was_brushing) = (self.press.get_value(), self.brush.read().is_some());
        self.cancel();
        let ((figure, at), (from, _)) =
            (self.locate(event)?, press.filter(|(_, handle)| handle.is_none())?);
        match if was_brushing {
            figure.brushed(from, at).map(|(_, target)| target)
        } else {
            figure.hit(at).map(|hit| hit.target)
        } {
            Some(target) => self.state.activate(target),
            None => self.state.selection.set(None),
        }
        Some(())
    }

    fn cancel(self) {
        self.press.set_value(None);
        self.held.set_value(None);
        self.brush.set(None);
        self.point_at(None);
    }

    /// M takes hold of the next thing that can be dragged. The arrows then move it, Enter presses
    /// where it is, and Escape lets go.
    fn move_by_key(self, figure: &Figure, key: &str) -> Option<()> {
        const STEP: f32 = 10.0;
        let held = self.held.get_value();
        if key.eq_ignore_ascii_case("m") {
            let place =
                held.map_or(0, |(place, ..)| place + 1).checked_rem(figure.handles.len())?;
            let (handle, at) = (figure.handles[place].clone(), figure.handles[place].area.centre());
            self.held.set_value(Some((place, handle, at, at)));
        } else {
            let (place, handle, from, (x, y)) = held?;
            let to = match key {
                "ArrowLeft" => (x - STEP, y),
                "ArrowRight" => (x + STEP, y),
                "ArrowUp" => (x, y - STEP),
                "ArrowDown" => (x, y + STEP),
                "Enter" | " " => (x, y),
                _ => {
                    self.cancel();
                    return None;
                }
            };
            let to = figure.frame.as_ref()?.area.hold(to);
            self.state.activate(figure.dragged(&handle, from, to)?);
            self.held.set_value(Some((place, handle, from, to)));
        }
        let tip = "Moving\nArrows move it, M takes the next, and Escape lets go".into();
        self.point_at(Some(Hit {
            area: Area::around(self.held.get_value()?.3, 18.0, 18.0),
            target: Target::Nothing,
            tip,
        }));
        Some(())
    }

    /// The arrows go from one thing to the next, and Enter clicks it.
    fn key(self, event: &KeyboardEvent) -> Option<()> {
        let (figure, focus) = (content(self.latest)?, self.focus.get());
        if self.move_by_key(&figure, &event.key()).is_some() {
            event.prevent_default();
            return Some(());
        }
        let place = || {
            figure.stops().position(|hit| {
                focus
                    .as_ref()
                    .is_some_and(|focus| focus.target == hit.target && focus.tip == hit.tip)
            })
        };
        let next = match event.key().as_str() {
            "ArrowRight" | "ArrowDown" => place().map_or(0, |place| place + 1),
            "ArrowLeft" | "ArrowUp" => place()?.saturating_sub(1),
            "Home" => 0,
            "End" => figure.stops().count().checked_sub(1)?,
            "Enter" | " " => {
                event.prevent_default();
                let target = focus?.target;
                self.point_at(None);
                self.state.activate(target);
                return Some(());
            }
            _ => return None,
        };
        event.prevent_default();
        self.point_at(Some(figure.stops().nth(next)?));
        Some(())
    }
}
