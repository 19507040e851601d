//! Objects that a suite names by path, or holds itself.

use std::path::PathBuf;

use serde_json::Value;
use stile_files::{File, Manifest, objects_of, read_files};

use crate::Error;
use crate::field::Field;

#[derive(Clone)]
pub(crate) struct Source<'d> {
    pub(crate) field: Field<'d>,
    /// The path that the field names, unless the field is the object itself.
    pub(crate) path: Option<PathBuf>,
}

impl<'d> Source<'d> {
    pub(crate) fn read(field: &Field<'d>) -> Result<Self, Error> {
        let path = match field.value {
            Value::String(_) => Some(field.path()?),
            Value::Object(_) => None,
            _ => return Err(field.error("must be a path or an object")),
        };
        Ok(Self { field: field.clone(), path })
    }

    /// What messages call it.
    pub(crate) fn label(&self) -> PathBuf {
        let Field { document, line, .. } = &self.field;
        self.path.clone().unwrap_or_else(|| format!("{}:{line}", document.file.display()).into())
    }

    pub(crate) fn files(&self) -> Result<Vec<File>, Error> {
        match &self.path {
            Some(path) => read_files(std::slice::from_ref(path)).map_err(|error| self.field.error(error)),
            None => Ok(vec![File::embedded(&self.field.document.file, self.field.line, self.field.value)]),
        }
    }

    pub(crate) fn objects(&self) -> Result<Vec<Manifest>, Error> {
        Ok(objects_of(&self.files()?).collect::<Result<_, _>>()?)
    }

    /// Reads the objects, and refuses a mistyped kind, with which a case would pass because no rule matches.
    pub(crate) fn checked_objects(&self) -> Result<Vec<Manifest>, Error> {
        let objects = self.objects()?;
        objects.iter().find_map(Manifest::near_miss).map_or(Ok(objects), |near_miss| Err(near_miss.into()))
    }

    pub(crate) fn only_object(&self) -> Result<Manifest, Error> {
        match <[Manifest; 1]>::try_from(self.checked_objects()?) {
            Ok([only]) => Ok(only),
            Err(all) => Err(self.field.error(format!("must be one object, but this is {}", all.len()))),
        }
    }
}
