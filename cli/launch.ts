#!/usr/bin/env node
import { loadBundle } from '../core/load-bundle';

loadBundle('./cli-main.js');
