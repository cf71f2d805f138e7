import { withNames } from '../../core/script/signature';
import { isFile, readSource } from '../../core/script/source';
import { isUserError, type UserError } from '../../core/user-error';
import type { CallValues } from '../../server/protocol';
import { capitalize } from '../display';
import { readShownText, uriOf } from '../documents';
import type { EntryPoint } from '../scripts/entry-point';
import type { Workbench } from '../workbench';
import {
  encodeInputs,
  firstUnknown,
  type Inputs,
  inputsFromCall,
  inputsFromSetupFile,
  isAllLiteral,
  NO_INPUTS,
  SETUP_FIELD,
} from './inputs';
import { addEmptyFields, applyAction, type FormState, renderInputsForm } from './inputs-form';

interface AskOptions {
  /** On the form's button. */
  verb?: string;
  /** What was wrong with the last inputs. */
  problem?: UserError;
  /** The host program's call that the inputs start from. */
  call?: CallValues;
}

/** `NAME.setup` beside `NAME.lua` fills the form the first time. */
function firstInputs({ callee }: EntryPoint): Inputs {
  const script = callee.script?.file ?? '';
  const file = script.replace(/\.lua$/i, '.setup');
  return file !== script && isFile(file) ? inputsFromSetupFile(readSource(file, readShownText).text) : NO_INPUTS;
}

function withProblem(state: FormState, { message, location }: UserError): FormState {
  if (location?.file !== SETUP_FIELD) return { ...state, problem: capitalize(message) };
  return { ...state, problem: `Setup, line ${location.line}: ${message}`, focus: 'setup' };
}

/** Gives each input with no name the one that this call, or else any call of the script, has for it. */
export async function withCallNames(
  { language }: Workbench,
  entryPoint: EntryPoint,
  call?: CallValues,
): Promise<EntryPoint> {
  const { callee, offset, signature } = entryPoint;
  const asks = callee.kind === 'script' && [...signature.keys.names, ...signature.args.names].includes(undefined);
  const names = call?.names ?? (asks ? await language.inputNames(uriOf(callee.script.file), offset) : undefined);
  return { ...entryPoint, signature: withNames(signature, names) };
}

/**
 * Shows the inputs form, and remembers the answer. It gives nothing where the user cancels. The panel stays open for
 * a result: a caller that shows none ends with `panel.dropForm()`.
 */
export async function askInputs(
  workbench: Workbench,
  entryPoint: EntryPoint,
  { verb = 'Run', problem, call }: AskOptions = {},
): Promise<Inputs | undefined> {
  const { panel, remembered } = workbench;
  const { title, signature } = await withCallNames(workbench, entryPoint, call);
  const last = remembered.last(entryPoint);
  // An input that the user has removed stays away, until the script reads a new one.
  const shown =
    last && remembered.reusable(entryPoint) ? last : addEmptyFields(last ?? firstInputs(entryPoint), signature);
  const given = call && inputsFromCall(call, last ?? firstInputs(entryPoint));
  const start = given && call.hasMore ? addEmptyFields(given, signature) : (given ?? shown);
  let state: FormState = { title, verb, signature, inputs: start, focus: call && firstUnknown(call) };
  if (problem) state = withProblem(state, problem);
  const inputs = await panel.ask<Inputs>({
    title: `Inputs: ${title}`,
    scriptId: entryPoint.id,
    render: () => renderInputsForm(state),
    onAction(action) {
      state = applyAction(state, action);
      if (action.name !== 'submit') return undefined;
      try {
        encodeInputs(state.inputs);
        return state.inputs;
      } catch (error) {
        if (!isUserError(error)) throw error;
        state = withProblem(state, error);
      }
    },
  });
  if (inputs) await remembered.remember(entryPoint, inputs);
  return inputs;
}

/** The inputs that need no form: those of a call that has only literal values, or with no call, the remembered ones. */
export async function readyInputs(
  { remembered }: Workbench,
  entryPoint: EntryPoint,
  call?: CallValues,
): Promise<Inputs | undefined> {
  if (!call) return remembered.reusable(entryPoint);
  if (!isAllLiteral(call)) return undefined;
  const inputs = inputsFromCall(call, remembered.last(entryPoint) ?? firstInputs(entryPoint));
  await remembered.remember(entryPoint, inputs);
  return inputs;
}

/** A script's remembered inputs, or else those that the form gives. */
export async function obtainInputs(
  workbench: Workbench,
  entryPoint: EntryPoint,
  options?: AskOptions,
): Promise<Inputs | undefined> {
  return (await readyInputs(workbench, entryPoint, options?.call)) ?? askInputs(workbench, entryPoint, options);
}
