import { LuaTable } from '../table';
import type { LuaValue } from '../values';
import type { FieldCache } from './field-cache';
import { spend } from './running';

const OTHER_TAG = 2;
const NUMBER_TAG = 3;
const STRING_TAG = 4;
const TABLE_TAG = 5;

/**
 * A register, constant or upvalue: it stands in for fengari's tagged `TValue`, and holds a plain value.
 * Its type checks return false wherever Lua 5.3 differs from 5.1, so that fengari falls back to `overrides.ts`.
 */
export class Slot {
  /** Set in a constant that is a name. */
  cache: FieldCache | undefined = undefined;
  /** In the control variable of a `for`: where the table had this key in its order, at the last turn. */
  position = 0;

  constructor(public value: LuaValue) {}

  ttype(): number {
    if (typeof this.value === 'string') return STRING_TAG;
    return this.value instanceof LuaTable ? TABLE_TAG : OTHER_TAG;
  }
  ttnov(): number {
    return typeof this.value === 'number' ? NUMBER_TAG : OTHER_TAG;
  }
  ttisnumber(): boolean {
    return typeof this.value === 'number';
  }
  ttisnil(): boolean {
    return this.value === undefined;
  }
  l_isfalse(): boolean {
    const value = this.value;
    return value === undefined || value === false;
  }
  ttisinteger(): boolean {
    return false;
  }
  ttisfloat(): boolean {
    return false;
  }
  ttisstring(): boolean {
    return false;
  }
  ttistable(): boolean {
    return false;
  }
  tsvalue(): LuaValue {
    return this.value;
  }
  vslen(): number {
    return (this.value as string).length;
  }
  setnilvalue(): void {
    this.value = undefined;
  }
  setbvalue(value: boolean): void {
    this.value = value;
  }
  setivalue(value: number): void {
    this.value = value;
  }
  setfltvalue(value: number): void {
    this.value = value;
  }
  sethvalue(value: LuaValue): void {
    this.value = value;
  }
  setclLvalue(value: LuaValue): void {
    this.value = value;
  }
  setfrom(other: Slot): void {
    this.value = other.value;
  }
  /** Only a numeric `for` calls this, once a turn. */
  chgfltvalue(value: number): void {
    this.value = value;
    spend(1);
  }
}
