//! Keeps the objects of files out of memory, between reading them all and judging each.

use std::io::Read;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde_json::json;
use stile_engine::model::parse_json;
use stile_yaml::Reserve;

use crate::scratch::{Scratch, fault};
use crate::{Error, File, Manifest, Place};

/// Something from a file that a [`Spool`] can keep.
pub trait Spooled: Sized {
    /// Its place, and all else as text.
    fn into_record(self) -> (Place, String);

    /// What has given this record.
    fn from_record(place: Place, text: String) -> Result<Self, Error>;
}

impl Spooled for Manifest {
    fn into_record(self) -> (Place, String) {
        (self.place, serde_json::to_string(&self.value).unwrap_or_default())
    }

    fn from_record(place: Place, text: String) -> Result<Self, Error> {
        let value = parse_json(text.as_bytes(), usize::MAX).map_err(|cause| place.fault(cause))?;
        Ok(Self { place, value })
    }
}

/// A queue that is filled, and then emptied. It has the text of the files too, which messages quote.
pub struct Spool<T> {
    scratch: Scratch,
    count: usize,
    paths: Vec<PathBuf>,
    /// The file of the last item, which the next may share.
    file: Option<File>,
    items: PhantomData<T>,
}

/// The first field of a record: the number of the path and the lines before, if the text of a new file follows. Then
/// the line, the offset and the route of the place.
type Header = (Option<(usize, usize)>, usize, usize, String);

impl<T> Default for Spool<T> {
    fn default() -> Self {
        Self { scratch: Scratch::default(), count: 0, paths: Vec::new(), file: None, items: PhantomData }
    }
}

impl<T: Spooled> Spool<T> {
    /// A queue of these items.
    pub fn of(items: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        let mut spool = Self::default();
        items.into_iter().try_for_each(|item| spool.push(item)).map(|()| spool)
    }

    /// How many items it has.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: T) -> Result<(), Error> {
        let (place, text) = item.into_record();
        let (file, line, offset, route) = place.parts();
        let is_new = !self.file.replace(file.clone()).is_some_and(|last| last.is(file));
        if self.paths.last().is_none_or(|last| last != file.path()) {
            self.paths.push(file.path().to_owned());
        }
        let start = is_new.then_some((self.paths.len() - 1, file.content.lines_before));
        let header = json!([start, line, offset, route]).to_string();
        for field in [Some(&*header), is_new.then(|| file.text()), Some(&text)].into_iter().flatten() {
            self.scratch.push(&field.len().to_ne_bytes())?;
            self.scratch.push(field.as_bytes())?;
        }
        self.count += 1;
        Ok(())
    }

    /// The items, in their order.
    pub fn into_items(self) -> Result<impl Iterator<Item = Result<T, Error>>, Error> {
        let mut records = Records { bytes: self.scratch.into_reader()?, paths: self.paths, last: None };
        Ok((0..self.count).map(move |_| T::from_record(records.place()?, records.field()?)))
    }
}

struct Records {
    bytes: Box<dyn Read>,
    paths: Vec<PathBuf>,
    last: Option<Place>,
}

impl Records {
    fn place(&mut self) -> Result<Place, Error> {
        let (start, line, offset, route): Header = serde_json::from_str(&self.field()?).map_err(fault)?;
        let document = match start {
            Some((number, lines_before)) => {
                let text = self.field()?;
                let file = self
                    .paths
                    .get(number)
                    .map(|path| File::of_part(path, lines_before, text, Reserve::default()));
                file.map(|file| Place::of_document(&file, line, offset))
            }
            None => self.last.take().map(|last| last.of_neighbour(line, offset)),
        };
        let document = document.ok_or_else(|| fault("it has changed"))?;
        Ok(self.last.insert(document.with_route(route)).clone())
    }

    fn field(&mut self) -> Result<String, Error> {
        let mut length = [0; size_of::<usize>()];
        self.bytes.read_exact(&mut length).map_err(fault)?;
        let mut bytes = vec![0; usize::from_ne_bytes(length)];
        self.bytes.read_exact(&mut bytes).map_err(fault)?;
        String::from_utf8(bytes).map_err(fault)
    }
}
