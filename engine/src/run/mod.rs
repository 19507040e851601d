//! Decides a call. Only this layer is async, since only it makes look-ups and yields its thread.
//!
//! A request takes this way:
//!
//! 1. [`decide()`] finds the policies for it.
//! 2. `Run`, in `order.rs`, goes through them and their rules, and adds their results up to a [`Decision`].
//! 3. `Session` holds the object, and runs one rule on it. `session/attempts.rs` calls each step, within `Budgets`.
//! 4. `guards` takes back what the API server would refuse, and the object's journal becomes the patch.
//!
//! The other modules are for particular requests, and can be read later:
//!
//! | Module | When it matters |
//! |---|---|
//! | `housekeeping` | Finalizers are removed, a workload is scaled down, or Kubernetes deletes an object |
//! | `ratcheting` | The stored object fails a check already |
//! | `owners` | A waiver names the controller that makes a Pod |
//! | `pods` | A Pod is debugged, resized or evicted |
//! | `settling` | Several mutations of a tier must not depend on their order |
//! | `reinvocation` | The API server calls the mutating webhook a second time for one write |
//! | `background` | A rule creates, changes or deletes other objects, apart from any call |
//! | [`redaction`] | A rule has read a Secret |
//! | `admit`, `preview`, `trace`, `overwrites` | A command runs the policies on files |

mod admit;
mod background;
mod budgets;
mod context;
mod decide;
mod decision;
mod guards;
mod housekeeping;
mod lookups;
mod order;
mod overwrites;
mod owners;
mod patch_text;
mod pods;
mod preview;
mod ratcheting;
pub mod redaction;
mod reinvocation;
mod session;
mod settling;
mod trace;

pub use admit::{Admission, admit, admit_with};
pub use background::{Plan, is_waived, plan};
pub use context::Context;
pub use decide::{decide, decide_for_modes};
pub use decision::{Applied, Decision, Effect, RuleError, Withheld};
pub use housekeeping::lets_controllers_delete;
pub use overwrites::{Overwrite, overwrites};
pub use pods::PodSubresource;
pub use preview::{Preview, Verb, Write, preview};

use budgets::Budgets;
use decide::{evaluate, run_policies};
use decision::Refusal;
use guards::{guard_changes, guard_for_older_clusters, guard_rule, is_from_a_patched_template};
use housekeeping::{Exemption, Housekeeping};
use order::Run;
use owners::Lineage;
use pods::{TrialPods, judge_eviction};
use ratcheting::CheckPlan;
use reinvocation::{FirstCall, Trial};
use session::{Rehearsal, Session};
use settling::Unsettled;
use trace::complete_trace;
